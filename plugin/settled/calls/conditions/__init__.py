"""What samples depend on besides the packed function: files, libraries and variables."""

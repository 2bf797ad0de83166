"""What the typed form computes and draws. Each operation and each law is declared here, once."""

"""What the user asks for: the config, the model's declaration, and the points."""

"""A model: its declaration, its sources and the structs generated from them."""

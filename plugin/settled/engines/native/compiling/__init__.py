"""The compilers, and the cache of what they have built."""

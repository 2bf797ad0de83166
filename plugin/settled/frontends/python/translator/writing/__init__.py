"""From the typed form to C++."""

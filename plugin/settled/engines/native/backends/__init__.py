"""The GPU and the CPU, behind one interface."""

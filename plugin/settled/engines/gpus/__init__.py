"""The machine's GPUs, without opening one."""

"""The same workloads as users of other tools would write them."""

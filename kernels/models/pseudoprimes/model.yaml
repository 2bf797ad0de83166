description: Composite numbers that pass Fermat's primality test to base 2
event:
  n: uint64

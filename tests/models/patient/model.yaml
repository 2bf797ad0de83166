description: Crawls while a file named hold exists; for the CPU only
outputs:
  x: float32
event: {x: float32}

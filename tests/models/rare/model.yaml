description: Counts samples as cheaply as possible, and shows the first draw of a few
outputs:
  always: bool
event: {word: uint32}

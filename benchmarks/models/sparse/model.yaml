description: A cheap search for numbers whose hash is small, so that emit has nowhere to hide
params:
  emits: {type: bool, default: true, static: true}
outputs:
  hit: bool
event: {hash: uint64}

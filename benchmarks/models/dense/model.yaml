description: Every sample emits
event: {x: float32, y: float32}

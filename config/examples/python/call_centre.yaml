# The calls are work for 8 agents. With no more than that, about one caller in seven hangs up.
model: config/examples/python/call_centre.py
sweep:
  agents: [6, 8, 10, 12]
derived:
  share_lost: abandoned / calls
  mean_wait: waited / calls
stop: {outputs: [share_lost], rtol: 0.02}

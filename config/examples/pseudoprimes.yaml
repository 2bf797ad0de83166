# The 750 Fermat pseudoprimes to base 2 below ten million, in events/. A GPU can go on to 1e11.
model: pseudoprimes
range: {start: 3, stop: 1e7}
execution: {parts: 2}

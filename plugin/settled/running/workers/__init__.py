"""The processes that carry out tasks, and those that supervise them."""

"""A job's work: it takes its chunks to their stops on an engine, and commits them."""

"""Where the store's bytes lie: the verbs that reach them, and the local folder."""

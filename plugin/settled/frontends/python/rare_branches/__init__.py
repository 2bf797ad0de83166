"""Finds the draws that may decide a branch which the first samples do not meet."""

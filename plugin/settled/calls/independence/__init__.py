"""Checks that each sample depends only on its parameters and its stream."""

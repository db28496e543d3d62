"""Writes what follows from mini_broker/model/vocabulary.toml. Each language is one module."""

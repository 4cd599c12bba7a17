"""Explains one service: its facts, its health probe and what they mean."""

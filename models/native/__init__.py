"""Compiled code for the CPU. Whatever uses it has a way in plain torch too, for other tensors."""

"""The four steps from drop to warehouse: register, discover, gate and load."""

"""Numbers that describe each line. A model is tied to their meaning: see FORMAT in model.py before changing one."""

"""Score reading on generated exports, whole and damaged. It needs no corpus."""

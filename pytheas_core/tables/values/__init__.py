"""From text to typed values: survey each column's shapes, choose its type and spelling, ask what is open, convert."""

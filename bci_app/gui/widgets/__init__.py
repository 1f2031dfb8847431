"""The parts that screens are built from. They draw state and forward intent."""

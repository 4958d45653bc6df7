"""A change as files, units and changed symbols."""

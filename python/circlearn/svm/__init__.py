"""Support vector machines on periodic columns."""

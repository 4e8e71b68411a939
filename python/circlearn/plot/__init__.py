"""Pictures of fitted models. They need matplotlib: `pip install 'circlearn[plot]'`."""

"""A small real table to try the models on."""

from .weather import load_weather

__all__ = ["load_weather"]

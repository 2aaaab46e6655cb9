"""Composed .tflite models, and what Vela makes of them."""

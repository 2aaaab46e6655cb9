"""The worker for TensorFlow. Nothing here may import PyTorch."""

"""The process in which op-test calls PyTorch. The supervisor judges what it returns."""

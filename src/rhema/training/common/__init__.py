"""The trainable encoder, the training loop and model export."""

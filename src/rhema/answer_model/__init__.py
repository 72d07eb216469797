"""The neural network that grading and focus share."""

"""Containers and streams that several formats share."""

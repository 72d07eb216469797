"""The marking service: a web page and an API on the teacher's own computer."""

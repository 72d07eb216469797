"""The steps by which `parser` turns pasted text into a mark scheme."""

"""Hard inequalities between real numbers, with certificates in the kernel's ordinary rules."""

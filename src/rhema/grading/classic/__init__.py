"""CoMiC (Meurers et al. 2011), as Ziai & Meurers (2018, section 8) use it: annotate, align, classify."""

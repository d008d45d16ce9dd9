"""EDGAR full submissions: the SGML envelope around a filing's documents."""

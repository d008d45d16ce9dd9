"""Who filed a document, on which form and for which period."""

"""How well each method recognises the people of a labelled folder."""

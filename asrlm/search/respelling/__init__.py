"""What hot words add around any search: the list's spelling, and phrases that the search lacks."""

"""What recognisers give: lists, lattices, confusion networks and emissions."""

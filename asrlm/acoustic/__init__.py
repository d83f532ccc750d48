"""From audio to emissions, and from emissions to hypotheses."""

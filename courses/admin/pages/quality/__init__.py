"""The pages under the Quality tab."""

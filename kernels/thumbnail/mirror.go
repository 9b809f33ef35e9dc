package thumbnail

// Mirrored returns the thumbnail with left and right swapped, with top and bottom swapped, and with both.
func (t *Thumbnail) Mirrored() (mirrored [3]Thumbnail) {
	for i, value := range t {
		across := i - i%columns + columns - 1 - i%columns
		mirrored[0][across], mirrored[1][Cells-1-across], mirrored[2][Cells-1-i] = value, value, value
	}
	return mirrored
}

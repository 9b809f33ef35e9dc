package bitstream

// H264References returns the most reference frames of a size that a level_idc allows, or 0 if it is not known.
func H264References(level, width, height int) int {
	// MaxDpbMbs, from table A-1 of H.264. Lower levels have frames too small to matter.
	buffer := map[int]int{30: 8100, 31: 18000, 32: 20480, 40: 32768, 41: 32768, 42: 34816, 50: 110400, 51: 184320, 52: 184320, 60: 696320, 61: 696320, 62: 696320}
	return min(buffer[level]/max((width+15)/16*((height+15)/16), 1), 16)
}

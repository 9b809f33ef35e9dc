package pipeline

// allowances bound a stretch's pairs on their way through a device. A decoder keeps every frame that it has ever
// allocated, so without them each of many decoders would sooner or later hold enough to fill the whole pipeline.
type allowances struct {
	// Frames in host memory are held until they are loaded, and those on the device until they are measured.
	unloaded, unmeasured allowance
}

// allowance counts pairs up to its capacity. nil has no bound.
type allowance chan struct{}

func newAllowances(batch int) allowances {
	return allowances{make(allowance, 4), make(allowance, 2*batch)}
}

// take waits until one more pair may go, which must give the result back.
func (a allowances) take() allowances {
	if a.unloaded != nil {
		a.unmeasured <- struct{}{}
		a.unloaded <- struct{}{}
	}
	return a
}

// giveBack may be called again.
func (a *allowance) giveBack() {
	if *a != nil {
		<-*a
		*a = nil
	}
}

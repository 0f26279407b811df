package questions

// SetAway is now [Service.BeginCall].
func (s *Service) SetAway(bool) { s.BeginCall() }

package demo

func quizzes() []*game { return nil }

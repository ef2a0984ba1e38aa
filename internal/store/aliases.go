package store

import (
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
)

// These names are to be used from their own packages.
type (
	Item     = item.Item
	Attempt  = item.Attempt
	Draft    = item.Draft
	Action   = item.Action
	Verb     = item.Verb
	Status   = item.Status
	Priority = item.Priority
	Fallout  = item.Fallout
	Verdict  = item.Verdict
	Refusal  = refusal.Error
	Fault    = sqldb.Fault
)

const (
	New             = item.New
	InProgress      = item.InProgress
	Successful      = item.Successful
	Failed          = item.Failed
	Abandoned       = item.Abandoned
	Retried         = item.Retried
	Deleted         = item.Deleted
	Low             = item.Low
	Normal          = item.Normal
	High            = item.High
	Deadline        = item.Deadline
	Retrying        = item.Retrying
	Waiting         = item.Waiting
	Resolved        = item.Resolved
	Discarded       = item.Discarded
	Retry           = item.Retry
	RetryFromStart  = item.RetryFromStart
	RetryEdited     = item.RetryEdited
	RetryWorkflow   = item.RetryWorkflow
	Resolve         = item.Resolve
	Discard         = item.Discard
	SettleDone      = item.SettleDone
	SettleNotDone   = item.SettleNotDone
	Delete          = item.Delete
	Review          = item.Review
	Pending         = item.Pending
	MaxData         = item.MaxData
	MaxReference    = item.MaxReference
	MaxText         = item.MaxText
	CodeAbandoned   = item.CodeAbandoned
	CodeDataChanged = item.CodeDataChanged
	CodeFollowUp    = item.CodeFollowUp
	CodeInDoubt     = item.CodeInDoubt
	CodeInterrupted = item.CodeInterrupted
	CodeInvalidData = item.CodeInvalidData
	CodeUnreadable  = item.CodeUnreadable
	CodeMissingKey  = item.CodeMissingKey
)

var (
	Statuses          = item.Statuses
	Priorities        = item.Priorities
	Fallouts          = item.Fallouts
	Changes           = item.Changes
	EncodeCheckpoints = item.EncodeCheckpoints
	ParseCheckpoints  = item.ParseCheckpoints
	AttemptOf         = item.AttemptOf
	Doubt             = item.Doubt
	ErrNotFound       = refusal.ErrNotFound
	ErrInvalid        = refusal.ErrInvalid
	ErrExists         = refusal.ErrExists
	ErrDuplicate      = refusal.ErrDuplicate
	ErrState          = refusal.ErrState
	ErrStale          = refusal.ErrStale
	IsURL             = sqldb.IsURL
	Name              = sqldb.Name
)

func Parse[T ~string](what, text string, choices []T) (T, error) {
	return refusal.Choose(what, text, choices)
}

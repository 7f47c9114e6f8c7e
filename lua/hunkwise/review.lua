-- Viewed marks, notes and the report. The server keeps them.
local message = require("hunkwise.message")
local server = require("hunkwise.server")

local M = {}

---@param place hunkwise.Place
function M.toggle_viewed(place)
  local result = server.wait_at(place, "markViewed")
  if result then
    local path = type(result.path) == "string" and vim.fn.strtrans(result.path) or "the file"
    message.info(("%s is %s"):format(path, result.viewed and "viewed" or "not viewed"))
  end
end

---@param place hunkwise.Place
---@param text string If empty, it is asked for, starting from the line's present note.
function M.note(place, text)
  if text ~= "" then
    server.wait_at(place, "setNote", { text = text })
    return
  end
  server.execute_at(place, "notes", nil, function(notes)
    local present = vim.iter(notes):find(function(note)
      return note.line == place.line
    end)
    vim.ui.input({ prompt = "Note: ", default = present and present.text }, function(answer)
      if answer then
        server.execute_at(place, "setNote", { text = answer })
      end
    end)
  end)
end

---Asks which, so that a note that has lost its line can be removed too.
---@param place hunkwise.Place
function M.remove_note(place)
  server.execute_at(place, "notes", nil, function(notes)
    if #notes == 0 then
      return message.info("no notes")
    end
    local question =
      { prompt = "Remove note:", format_item = require("hunkwise.quickfix").note_text }
    vim.ui.select(notes, question, function(note)
      if note then
        server.execute_at(place, "setNote", { id = note.id })
      end
    end)
  end)
end

---Opens the report in a scratch buffer, to be added to, yanked or written.
---@param place hunkwise.Place
function M.export(place)
  server.execute_at(place, "exportReview", nil, function(report)
    local buf = vim.api.nvim_create_buf(true, true)
    vim.api.nvim_buf_set_lines(buf, 0, -1, true, vim.split(vim.trim(report.markdown), "\n"))
    vim.bo[buf].modeline, vim.bo[buf].bufhidden = false, "wipe"
    vim.api.nvim_open_win(buf, true, { split = "above", win = -1 })
    vim.bo[buf].filetype = "markdown"
  end)
end

return M

-- Writes a review out, in a format and with a decision that are given or asked for.
local server = require("hunkwise.server")

local M = {}

M.FORMATS = { "markdown", "mail", "github" }
M.DECISIONS = { "approve", "request-changes", "comment" }

local LABELS = {
  markdown = "Markdown, for a pull request",
  mail = "A mail reply to each patch",
  github = "A GitHub review, for gh api --input",
  approve = "Approve",
  ["request-changes"] = "Request changes",
  comment = "Comment only",
}

---@class hunkwise.Export
---@field format? string
---@field decision? string
---@field message? string

---Opens the result above the review, to be added to, yanked or written.
---@param place hunkwise.Place
---@param export hunkwise.Export
local function open(place, export)
  local scratch = vim.api.nvim_create_buf(false, true)
  vim.bo[scratch].bufhidden = "wipe"
  local win = vim.api.nvim_open_win(scratch, true, { split = "above", win = -1 })
  server.wait_at(place, "exportReview", vim.tbl_extend("force", export, { show = true }))
  if vim.api.nvim_win_get_buf(win) == scratch then
    vim.api.nvim_win_close(win, true)
  else
    require("hunkwise.views").release(vim.api.nvim_win_get_buf(win))
  end
end

---@param given? string
---@param choices string[]
---@param prompt string
---@param on_choice fun(choice: string) Not called if the user cancels.
local function given_or_asked(given, choices, prompt, on_choice)
  if given then
    return on_choice(given)
  end
  local function label(choice)
    return LABELS[choice]
  end
  vim.ui.select(choices, { prompt = prompt, format_item = label }, function(choice)
    return choice and on_choice(choice)
  end)
end

---@param text string `[FORMAT] [DECISION [MESSAGE]]`, or `ask`.
---@return hunkwise.Export? export Nil if the text is none of those.
function M.parse(text)
  local export = {}
  for _, field in ipairs({ { "format", M.FORMATS }, { "decision", M.DECISIONS } }) do
    local word, rest = text:match("^(%S*)%s*(.*)")
    if vim.list_contains(field[2], word) then
      export[field[1]], text = word, rest
    end
  end
  export.message = export.decision and text ~= "" and text or nil
  return (export.decision or text == "" or (text == "ask" and not export.format)) and export or nil
end

---@param place hunkwise.Place
---@param text string With none, the report is in Markdown and has no decision.
function M.run(place, text)
  if text == "" then
    return open(place, { format = "markdown" })
  end
  local given = assert(M.parse(text))
  given_or_asked(given.format, M.FORMATS, "Export as:", function(format)
    given_or_asked(given.decision, M.DECISIONS, "Decision:", function(decision)
      local function finish(words)
        return words
          and open(place, { format = format, decision = decision, message = words:match(".*%S") })
      end
      if given.decision then
        return finish(given.message or "")
      end
      vim.ui.input({ prompt = "Message (optional): " }, finish)
    end)
  end)
end

return M
